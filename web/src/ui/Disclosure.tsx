import { ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'

/** Draws its content only once opened, since that may be megabytes. */
export function Disclosure({ summary, children }: { summary: ReactNode; children: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false)
  return (
    <details className="disclosure" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight />
        {summary}
      </summary>
      {open && <div className="stack">{children}</div>}
    </details>
  )
}
