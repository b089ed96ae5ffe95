import type { ReactNode } from 'react'

/** Takes `thead` and `tbody`. Scrolls sideways by itself where the screen is too narrow. */
export function Table({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus
    <section className="panel table-frame" aria-label={`Table: ${label}`} tabIndex={0}>
      <table className="table">{children}</table>
    </section>
  )
}
