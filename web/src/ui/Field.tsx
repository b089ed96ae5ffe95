import { type ReactNode, useId } from 'react'

interface Props {
  label: ReactNode
  hint?: ReactNode
  error?: string
  /** Spread the argument on the input, select or textarea. */
  children: (control: {
    id: string
    className: string
    'aria-describedby': string | undefined
    'aria-invalid': boolean
  }) => ReactNode
}

export function Field({ label, hint, error, children }: Props): ReactNode {
  const id = useId()
  const note = error ?? hint
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({
        id,
        className: 'input',
        'aria-describedby': note ? `${id}-note` : undefined,
        'aria-invalid': error !== undefined,
      })}
      {note && (
        <p id={`${id}-note`} className="small toned" data-tone={error ? 'bad' : 'neutral'}>
          {note}
        </p>
      )}
    </div>
  )
}
