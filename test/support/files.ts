import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";

/** In a tree, stands for a symbolic link. */
export const link = (target) => ({ target });

/** In a tree, stands for a named pipe. */
export const PIPE = Symbol("pipe");

/** Makes files from a record of paths and contents. A path that ends in a slash is a folder. */
export function plant(root, tree) {
  for (const [name, content] of Object.entries(tree)) {
    const path = join(root, name);
    fs.mkdirSync(name.endsWith("/") ? path : dirname(path), { recursive: true });
    if (content === PIPE) execFileSync("mkfifo", [path]);
    else if (content.target) fs.symlinkSync(content.target, path);
    else if (!name.endsWith("/")) fs.writeFileSync(path, content);
  }
  return root;
}

/** The inverse of `plant`, for text files, links, pipes and empty folders. */
export function treeOf(root, prefix = "") {
  const entries = fs.readdirSync(join(root, prefix), { withFileTypes: true });
  const tree = prefix && entries.length === 0 ? { [prefix]: "" } : {};
  for (const entry of entries) {
    const name = prefix + entry.name;
    if (entry.isDirectory()) Object.assign(tree, treeOf(root, `${name}/`));
    else if (entry.isSymbolicLink()) tree[name] = link(fs.readlinkSync(join(root, name)));
    else tree[name] = entry.isFIFO() ? PIPE : fs.readFileSync(join(root, name), "utf8");
  }
  return tree;
}

/** Makes a file of zeros that takes no room on the disk. */
export function plantSparse(path, size) {
  fs.writeFileSync(path, "");
  fs.truncateSync(path, size);
}
