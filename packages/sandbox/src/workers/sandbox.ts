// A sandbox worker: a subprocess that runs one tool at a time, each in a fresh context. Tools run
// on a thread of isolated-vm's, so this one is always free to notice that the host has gone.
import { listen, send } from "../engine/channel.js";
import { Engine } from "../engine/engine.js";

// Ctrl-C reaches every process of a terminal, and what it means is for the host to decide.
process.on("SIGINT", () => {});

const engine = new Engine();
listen(({ message, body }) => engine.receive(message, body.toString()));
send({ type: "ready" });
