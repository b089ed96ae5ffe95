import { ArrowUpFromLine } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Routing as RoutingView } from '../../../src/contract/notify.ts'
import { post } from '../api/client.ts'
import { useGet } from '../api/queries.ts'
import { formatList, formatTime } from '../lib/format.ts'
import { actionLink } from '../lib/links.ts'
import { Text } from '../text/Text.tsx'
import { ConfirmButton } from '../ui/Confirm.tsx'
import { Fact } from '../ui/Facts.tsx'
import { Ago } from '../ui/Time.tsx'

/** Whose turn it is and how far up it has gone, as rows of the card's background. */
export function Routing({ id }: { id: string }): ReactNode {
  const path = `/v1${actionLink(id)}`
  const routing = useGet<RoutingView>(`${path}/routing`, {}, { live: true }).data
  if (!routing) return null
  const { assigned, escalations, next_escalation_at, pass_up } = routing
  const names = assigned.map(({ person, standing_in_for: away }) =>
    away ? `${person} (for ${away})` : person,
  )
  return (
    <>
      {(assigned.length > 0 || pass_up) && (
        <Fact label="Assigned to">
          <div className="row">
            <p className="grow">
              {formatList(names) || 'Nobody in particular'}
              {next_escalation_at && (
                <span className="muted">. It escalates on {formatTime(next_escalation_at)}.</span>
              )}
            </p>
            {pass_up && (
              <ConfirmButton
                button={{ icon: ArrowUpFromLine, children: 'Pass up', variant: 'quiet' }}
                title={`Pass it up to ${formatList(pass_up.to)}`}
                confirm="Pass it up"
                note={{ label: 'What should they know?', required: true }}
                run={(note) => post(`${path}/pass-up`, { note })}
              >
                <p className="muted">
                  {pass_up.may_decide
                    ? 'They can then decide it too.'
                    : 'They can then read it, but gain no vote.'}{' '}
                  The time left stays the same.
                </p>
              </ConfirmButton>
            )}
          </div>
        </Fact>
      )}
      {escalations.length > 0 && (
        <Fact label="Escalated">
          {escalations.map(({ at, by, note, to }) => (
            <p key={`${at} ${to}`}>
              To {formatList(to)} <Ago at={at} />
              {by && `, by ${by}`}
              {note && <Text>{`: “${note}”`}</Text>}
            </p>
          ))}
        </Fact>
      )}
    </>
  )
}
