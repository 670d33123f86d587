import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const conditions = ["toolkiln-source", "node"];

export default defineConfig(({ mode }) => ({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    // Installing the package takes minutes and a registry, so `npm run test:install` does that.
    include: mode === "install" ? ["test/install.ts"] : ["**/test/**/*.test.ts"],
    globalSetup: ["test/setup/build.ts"],
    setupFiles: ["test/setup/environment.ts"],
    // Each file also starts workers and a checker, hence the cap.
    maxWorkers: Math.min(availableParallelism(), 8),
    // Only a guard against hangs: no test measures speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
}));
