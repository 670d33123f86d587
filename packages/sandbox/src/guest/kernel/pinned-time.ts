import { wrapConstructor } from "./escapes.js";

/** Makes everything that reads the clock give `instant`. Timers still take their time. */
export function pinTime(instant: number): void {
  Date.now = () => instant;
  globalThis.Date = wrapConstructor(Date, {
    apply: (Real) => new Real(instant).toString(),
    construct: (Real, args, newTarget) =>
      Reflect.construct(Real, args.length > 0 ? args : [instant], newTarget),
  });
  pinIntl(instant);
}

function pinIntl(instant: number): void {
  const formats = Intl.DateTimeFormat.prototype;
  const { formatToParts } = formats;
  const realFormat = Object.getOwnPropertyDescriptor(formats, "format")?.get;

  formats.formatToParts = function (date = instant) {
    return formatToParts.call(this, date);
  };
  Object.defineProperty(formats, "format", {
    get(): (date?: unknown) => string {
      const format = realFormat?.call(this);
      return (date = instant) => format(date);
    },
  });
}
