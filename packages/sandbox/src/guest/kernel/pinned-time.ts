import { wrapConstructor } from "./escapes.js";

/** Makes everything that reads the clock give `now()`. */
export function pinTime(now: () => number): void {
  Date.now = () => now();
  globalThis.Date = wrapConstructor(Date, {
    apply: (Real) => new Real(now()).toString(),
    construct: (Real, args, newTarget) =>
      Reflect.construct(Real, args.length > 0 ? args : [now()], newTarget),
  });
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
