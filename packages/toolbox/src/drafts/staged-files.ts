import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Interrupt } from "#core";
import { CASES_FILE, casesFile, createStaging, type Staging, stagingPath } from "#store";
import type { Host } from "../host/host.js";
import type { Submission } from "../save/proposal.js";

/** A draft's staging folder. It is made when first needed, and each change raises its interrupt. */
export class StagedFiles {
  readonly dir: string;
  private written?: Submission;

  constructor(
    private readonly host: Host,
    private readonly name: string,
    public staging?: Staging,
  ) {
    this.dir = staging?.dir ?? stagingPath(host.root, name);
  }

  async write(submission: Submission | undefined): Promise<Staging> {
    this.staging ??= await this.create();
    if (!submission || submission === this.written) return this.staging;
    const { candidate, cases } = submission;
    for (const [filename, content] of Object.entries(candidate.files))
      await this.writeFile(this.staging, filename, content);
    if (cases.length > 0) await this.writeFile(this.staging, CASES_FILE, casesFile(cases));
    else await this.removeFile(this.staging, CASES_FILE);
    this.written = submission;
    return this.staging;
  }

  private async create(): Promise<Staging> {
    const { host, dir, name } = this;
    await host.require({
      effect: "std::toolbox::createStaging",
      message: `Make a folder for the draft of ${name}`,
      data: { root: host.root, dir, name },
      fallback: "proceed",
    });
    return createStaging(dir);
  }

  private async writeFile(staging: Staging, filename: string, content: string): Promise<void> {
    const { host, dir, name } = this;
    await host.require({
      effect: "std::toolbox::writeFile",
      message: `Write ${filename} for the draft of ${name}`,
      data: { root: host.root, dir, filename, content },
      fallback: "proceed",
    });
    await staging.write(filename, content);
  }

  private async removeFile(staging: Staging, filename: string): Promise<void> {
    const { host, dir, name } = this;
    if (!existsSync(join(dir, filename))) return;
    await host.require({
      effect: "std::toolbox::removeStagedFile",
      message: `Remove ${filename} from the draft of ${name}`,
      data: { root: host.root, dir, name, filename },
      fallback: "proceed",
    });
    await staging.remove(filename);
  }
}

export function removal({ root }: Host, name: string, dir: string): Interrupt {
  return {
    effect: "std::toolbox::removeStaging",
    message: `Remove the draft of ${name}`,
    data: { root, dir, name },
    fallback: "proceed",
  };
}
