// A sandbox worker: a subprocess in which each run has an isolate, and a fresh context. Tools run on
// threads of isolated-vm's, so this one is always free to serve them, or to see that the host has gone.
import { listen, send } from "../engine/channel.js";
import { Engine } from "../engine/engine.js";

// Ctrl-C reaches every process of a terminal, and what it means is for the host to decide.
process.on("SIGINT", () => {});

const engine = new Engine();
listen(({ message, body }) => engine.receive(message, body.toString()));
send({ type: "ready" });
