/** The runs of one toolbox that have the same `maxRuns`. */
interface Lane {
  going: number;
  /** Called tools come first, as their callers have begun. */
  waiting: [callees: Set<Admission>, others: Set<Admission>];
}

const toolboxes = new Map<string, Map<number, Lane>>();

/**
 * A run's share of its toolbox's `maxRuns`. A run lends its own to one called tool at a time, so a
 * call can always go ahead, and any more at once need shares of their own.
 */
export class Admission {
  private state: "waiting" | "own" | "lent" | "ended" = "waiting";
  private readonly callees = new Set<Admission>();
  private borrower?: Admission;

  constructor(
    private readonly toolbox: string,
    private readonly maxRuns: number,
    private readonly caller: Admission | undefined,
    private readonly onAdmitted: () => void,
  ) {}

  request(): void {
    this.line().add(this);
    this.caller?.callees.add(this);
    this.caller?.lend();
    this.review();
  }

  end(): void {
    const { state, caller } = this;
    if (state === "ended") return;
    this.leaveLines("ended");
    if (state === "own") this.lane().going--;
    if (caller?.borrower === this) {
      caller.borrower = undefined;
      caller.lend();
    }
    this.review();
  }

  private lend(): void {
    const [callee] = this.callees;
    if (!callee || this.borrower) return;
    this.borrower = callee;
    callee.leaveLines("lent");
    callee.onAdmitted();
  }

  /** Admits what there is room for, and forgets what is not in use. */
  private review(): void {
    const lanes = toolboxes.get(this.toolbox) ?? new Map<number, Lane>();
    for (const [maxRuns, lane] of [...lanes].sort(([a], [b]) => a - b)) {
      for (const line of lane.waiting) {
        for (const next of line) {
          if (!hasRoom(lanes, maxRuns)) break;
          lane.going++;
          next.leaveLines("own");
          next.onAdmitted();
        }
      }
      const isUnused = lane.going === 0 && lane.waiting.every(({ size }) => size === 0);
      if (isUnused && lanes.get(maxRuns) === lane) lanes.delete(maxRuns);
    }
    if (toolboxes.get(this.toolbox)?.size === 0) toolboxes.delete(this.toolbox);
  }

  private leaveLines(state: Admission["state"]): void {
    this.state = state;
    this.line().delete(this);
    this.caller?.callees.delete(this);
  }

  private line(): Set<Admission> {
    return this.lane().waiting[this.caller ? 0 : 1];
  }

  private lane(): Lane {
    const lanes = toolboxes.get(this.toolbox) ?? new Map<number, Lane>();
    const lane = lanes.get(this.maxRuns) ?? { going: 0, waiting: [new Set(), new Set()] };
    toolboxes.set(this.toolbox, lanes.set(this.maxRuns, lane));
    return lane;
  }
}

/**
 * A limit counts the runs that have it or a lower one. So a call that lowers its toolbox's limit is
 * still under that, and is not starved by runs that were allowed more.
 */
function hasRoom(lanes: Map<number, Lane>, maxRuns: number): boolean {
  const goingUnder = (most: number): number =>
    [...lanes].reduce((sum, [limit, { going }]) => sum + (limit <= most ? going : 0), 0);
  return [...lanes.keys()].every((limit) => limit < maxRuns || goingUnder(limit) < limit);
}
