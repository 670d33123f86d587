import { type ReactNode, useEffect, useRef } from "react";
import { Link, useLocation } from "wouter";
import { visible } from "#core/portable";
import type { Waiting } from "#web/wire";
import { type Fetched, useApi } from "../hooks.js";

/** `count` leaves out what waits for a model or an agent. */
export function useInbox(): Fetched<Waiting[]> & { count: number } {
  const inbox = useApi("GET /inbox", {}, { every: () => 2000, inBackground: true });
  const waiting = inbox.answer?.ok ? inbox.answer.value : [];
  return {
    ...inbox,
    count: waiting.filter(({ kind }) => kind !== "working" && kind !== "author").length,
  };
}

interface ScreenProps {
  title: string;
  /** Stands beside the title. */
  badge?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** Names the tab, and takes the focus, so that a screen reader tells of the change of screen. */
export function Screen({ title, badge, actions, children }: ScreenProps): ReactNode {
  const { count } = useInbox();
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = visible(`${count > 0 ? `(${count}) ` : ""}${title} · Toolkiln`);
  }, [count, title]);
  useEffect(() => {
    heading.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, []);
  return (
    <>
      <div className="heading">
        <h1 ref={heading} tabIndex={-1}>
          {title}
        </h1>
        {badge}
        <div className="actions">{actions}</div>
      </div>
      {children}
    </>
  );
}

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section>
      <div className="heading">
        <h2>{title}</h2>
        <div className="actions">{aside}</div>
      </div>
      {children}
    </section>
  );
}

/** Links to a screen's parts, by their addresses. */
export function Tabs({
  label,
  links,
}: {
  label: string;
  links: Record<string, string>;
}): ReactNode {
  const [location] = useLocation();
  return (
    <nav className="tabs" aria-label={label}>
      {Object.entries(links).map(([href, text]) => (
        <Link key={href} href={href} aria-current={href === location ? "page" : undefined}>
          {text}
        </Link>
      ))}
    </nav>
  );
}
