import { X } from 'lucide-react'
import { type ReactNode, useId, useLayoutEffect, useRef } from 'react'
import { Button } from './Button.tsx'

interface Props {
  title: string
  onClose: () => void
  children: ReactNode
}

/** Open for as long as it is rendered. The browser traps focus in it and hands focus back. */
export function Dialog({ title, onClose, children }: Props): ReactNode {
  const id = useId()
  const ref = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => {
    const dialog = ref.current
    dialog?.showModal()
    dialog?.querySelector<HTMLElement>('input, textarea, select')?.focus()
    return () => dialog?.close()
  }, [])
  return (
    <dialog ref={ref} className="dialog" aria-labelledby={id} onCancel={onClose}>
      <div className="stack">
        <div className="row">
          <h2 id={id} className="grow">
            {title}
          </h2>
          <Button variant="quiet" icon={X} aria-label="Close" onClick={onClose} />
        </div>
        {children}
      </div>
    </dialog>
  )
}
