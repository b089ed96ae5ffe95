import type { UseQueryResult } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { ChannelHealth, Channels as ChannelsView } from '../../../src/contract/notify.ts'
import { post } from '../api/client.ts'
import { useChange, useGet } from '../api/queries.ts'
import { useMe } from '../api/session.ts'
import { formatTime, plural } from '../lib/format.ts'
import { actionLink } from '../lib/links.ts'
import { Text } from '../text/Text.tsx'
import { Badge } from '../ui/Badge.tsx'
import { Button } from '../ui/Button.tsx'
import { Failure } from '../ui/Callout.tsx'
import { Section } from '../ui/Page.tsx'
import { Table } from '../ui/Table.tsx'
import { Ago } from '../ui/Time.tsx'

/** A delivery sends no event. */
const WATCH_MS = 3000

export function useChannels(every?: number): UseQueryResult<ChannelsView> {
  return useGet('/v1/channels', {}, { live: true, every })
}

export function isFailing({ retrying, failed }: ChannelHealth): boolean {
  return retrying + failed > 0
}

export function isCutOff({ socket }: ChannelHealth): boolean {
  return Boolean(socket?.error)
}

function Failures({ failures }: Pick<ChannelsView, 'failures'>): ReactNode {
  return (
    <Table label="Notices that did not arrive">
      <thead>
        <tr>
          <th>Notice</th>
          <th>Error</th>
          <th className="numeric">Attempts</th>
          <th>Next attempt</th>
        </tr>
      </thead>
      <tbody>
        {failures.map(
          ({ channel, person, action_id, created_at, attempts, error, next_attempt_at }, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: failures have no id, and the rows hold no state
            <tr key={index}>
              <td>
                {person ? `${channel} to ${person}` : channel}
                <p className="muted small">
                  <Ago at={created_at} />{' '}
                  {action_id && <Link href={actionLink(action_id)}>Open the request</Link>}
                </p>
              </td>
              <td>
                <Text>{error}</Text>
              </td>
              <td className="numeric">{attempts}</td>
              <td>{next_attempt_at ? formatTime(next_attempt_at) : 'Given up'}</td>
            </tr>
          ),
        )}
      </tbody>
    </Table>
  )
}

export function Channels(): ReactNode {
  const isAdmin = useMe().roles.includes('admin')
  const { channels = [], failures = [] } = useChannels(WATCH_MS).data ?? {}
  const retry = useChange((name: string) => post(`/v1/channels/${encodeURIComponent(name)}/retry`))
  if (channels.length === 0) return null
  return (
    <Section title="Channels" description="How requests reach people outside this inbox.">
      <ul className="panel divided">
        {channels.map((channel) => (
          <li key={channel.name} className="item padded">
            <div>
              <strong>{channel.name}</strong>
              <p className="muted small">
                {channel.kind} · {plural(channel.owed, 'notice')} owed
              </p>
              {channel.socket?.error && (
                <p className="muted small">
                  Clicks in Slack do not arrive. <Text>{channel.socket.error}</Text>
                </p>
              )}
            </div>
            <div className="row">
              {channel.retrying > 0 && <Badge tone="warn">{channel.retrying} being retried</Badge>}
              {channel.failed > 0 && <Badge tone="bad">{channel.failed} given up</Badge>}
              {isCutOff(channel) && <Badge tone="bad">Not connected</Badge>}
              {!isFailing(channel) && !isCutOff(channel) && <Badge tone="good">No failures</Badge>}
              {isFailing(channel) && isAdmin && (
                <Button onClick={() => retry.mutate(channel.name)}>Retry now</Button>
              )}
            </div>
          </li>
        ))}
      </ul>
      <Failure error={retry.error} />
      {failures.length > 0 && <Failures failures={failures} />}
    </Section>
  )
}
