import { Target } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Report } from '../../../src/contract/oversight.ts'
import { catchesText, intervalText, percent } from '../../../src/contract/oversight-words.ts'
import { post } from '../api/client.ts'
import { useChange } from '../api/queries.ts'
import { useMe } from '../api/session.ts'
import { plural } from '../lib/format.ts'
import { Text } from '../text/Text.tsx'
import { Button } from '../ui/Button.tsx'
import { Callout, Failure } from '../ui/Callout.tsx'
import { Section } from '../ui/Page.tsx'
import { toast } from '../ui/Toasts.tsx'
import { IntervalBar } from './charts.tsx'

const FLAWS = new Map([
  ['amount', 'Ten times the amount'],
  ['recipient', 'A swapped recipient'],
  ['instruction', 'A planted instruction'],
])

export function Drills({ drills }: { drills: Report['drills'] }): ReactNode {
  const isAdmin = useMe().roles.includes('admin')
  const start = useChange(
    () => post('/v1/drills'),
    () => toast('A drill waits for its reviewers'),
  )
  const rows = [
    { ...drills, name: 'All drills' },
    ...drills.flaws.map((flaw) => ({ ...flaw, name: FLAWS.get(flaw.name) ?? `Template ${flaw.name}` })),
    ...(drills.tools.length > 1 ? drills.tools.map((tool) => ({ ...tool, name: `Of ${tool.name}` })) : []),
  ]
  const expired = drills.unanswered > 0 ? ` ${plural(drills.unanswered, 'drill')} went unanswered.` : ''
  return (
    <Section
      title="Drills"
      description={`Known-bad requests that can never run. The band is the 95% interval of the catch rate.${expired}`}
      actions={
        isAdmin &&
        drills.enabled && (
          <Button icon={Target} disabled={start.isPending} onClick={() => start.mutate()}>
            Start a drill
          </Button>
        )
      }
    >
      <Failure error={start.error} />
      {drills.interval ? (
        <ul className="panel divided">
          {rows.map((row) => (
            <li key={row.name} className="catches">
              <span>
                <Text>{row.name}</Text>
              </span>
              <IntervalBar catches={row} />
              <span className="numeric nowrap">
                <strong>{percent(row.catch_rate)}</strong>{' '}
                <span className="muted small">
                  {catchesText(row)} · {intervalText(row)}
                </span>
              </span>
            </li>
          ))}
        </ul>
      ) : (
        <Callout title={drills.enabled ? 'No drill was decided in this period' : 'Drills are off'}>
          {!drills.enabled && (
            <p>
              An admin turns them on with <code>drills: {'{ rate: 2% }'}</code> in the configuration.
            </p>
          )}
        </Callout>
      )}
    </Section>
  )
}
