import { type ReactNode, useState } from 'react'
import { useChange } from '../api/queries.ts'
import { Button } from './Button.tsx'
import { Failure } from './Callout.tsx'
import { Dialog } from './Dialog.tsx'
import { Field } from './Field.tsx'

interface Props {
  title: string
  /** The caption of the button that goes ahead. */
  confirm: string
  danger?: boolean
  /** Asks for a few words, which `run` receives. */
  note?: { label: string; required?: boolean }
  run: (note: string | undefined) => Promise<unknown>
  onClose: () => void
  children?: ReactNode
}

/** Says what is about to happen, does it, and stays open with the error if that fails. */
export function Confirm({ title, confirm, danger, note, run, onClose, children }: Props): ReactNode {
  const [text, setText] = useState('')
  const change = useChange(() => run(text.trim() || undefined), onClose)
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault()
          change.mutate()
        }}
      >
        {children}
        {note && (
          <Field label={note.required ? note.label : `${note.label} (optional)`}>
            {(control) => (
              <input
                {...control}
                required={note.required}
                maxLength={500}
                value={text}
                onChange={(event) => setText(event.target.value)}
              />
            )}
          </Field>
        )}
        <Failure error={change.error} />
        <div className="dialog-actions">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant={danger ? 'danger' : 'primary'} disabled={change.isPending}>
            {confirm}
          </Button>
        </div>
      </form>
    </Dialog>
  )
}

interface ButtonProps extends Omit<Props, 'onClose'> {
  button: Omit<Parameters<typeof Button>[0], 'onClick'>
}

export function ConfirmButton({ button, ...dialog }: ButtonProps): ReactNode {
  const [open, setOpen] = useState(false)
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {open && <Confirm {...dialog} onClose={() => setOpen(false)} />}
    </>
  )
}
