import { defineConfig } from "vitest/config";

const conditions = ["toolkiln-source", "node"];

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    include: ["{packages/*,evals,demo}/test/**/*.test.ts", "test/**/*.test.ts"],
    globalSetup: ["test/setup/build.ts"],
    setupFiles: ["test/setup/environment.ts"],
    // Only a guard against hangs: no test measures speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
