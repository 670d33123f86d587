// The build has every element made here, so no screen can forget to show control characters and
// direction marks.
import type { ElementType, Key, ReactElement } from "react";
import * as react from "react/jsx-runtime";
import { visible } from "#core/portable";

export const { Fragment } = react;
export const jsx = withVisibleText(react.jsx);
export const jsxs = withVisibleText(react.jsxs);

function withVisibleText(make: typeof react.jsx): typeof react.jsx {
  return (type: ElementType, props: unknown, key?: Key): ReactElement => {
    const given: object = Object(props);
    return make(
      type,
      "children" in given ? { ...given, children: shown(given.children) } : given,
      key,
    );
  };
}

function shown(child: unknown): unknown {
  if (typeof child === "string") return visible(child.replaceAll("\r\n", "\n"));
  return Array.isArray(child) ? child.map(shown) : child;
}
