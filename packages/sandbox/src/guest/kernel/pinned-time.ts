const { construct, defineProperty } = Reflect;

/** Makes everything that reads the clock give `now()`. */
export function pinTime(now: () => number): void {
  const Real = Date;
  // A proxy would make each date several times as slow to create.
  const Pinned = function (...args: [number] | []): unknown {
    if (!new.target) return new Real(now()).toString();
    if (new.target !== Pinned) return construct(Real, args.length > 0 ? args : [now()], new.target);
    return args.length > 0 ? new Real(...(args as [number])) : new Real(now());
  };
  const statics = { name: "Date", length: 7, now: () => now(), parse: Real.parse, UTC: Real.UTC };
  for (const [key, value] of Object.entries(statics))
    defineProperty(Pinned, key, { value, writable: true, configurable: true });
  Pinned.prototype = Real.prototype;
  Real.prototype.constructor = Pinned;
  globalThis.Date = Pinned as unknown as DateConstructor;
  pinIntl(now);
}

function pinIntl(now: () => number): void {
  const formats = Intl.DateTimeFormat.prototype;
  const { formatToParts } = formats;
  const realFormat = Object.getOwnPropertyDescriptor(formats, "format")?.get;

  formats.formatToParts = function (date = now()) {
    return formatToParts.call(this, date);
  };
  Object.defineProperty(formats, "format", {
    get(): (date?: unknown) => string {
      const format = realFormat?.call(this);
      return (date = now()) => format(date);
    },
  });
}
