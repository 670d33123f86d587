import { loadTasks } from "../load.js";

export const tasks = await loadTasks("evals/design-tool/tasks");

export const named = (name) => tasks.find((task) => task.name === name);
