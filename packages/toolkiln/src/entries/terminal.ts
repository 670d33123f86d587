export { terminal } from "../terminal/handler.js";
