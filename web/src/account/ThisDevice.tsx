import { useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import type { Push } from '../../../src/contract/notify.ts'
import { useChange, useGet } from '../api/queries.ts'
import { applyTheme, savedTheme, THEMES } from '../lib/theme.ts'
import { Failure } from '../ui/Callout.tsx'
import { Section } from '../ui/Page.tsx'
import { Segments } from '../ui/Segments.tsx'
import { Switch } from '../ui/Switch.tsx'
import { canPush, currentSubscription, subscribe, unsubscribe } from './push.ts'

function pushNote(push: Push | undefined): string {
  if (push?.public_key === null)
    return 'The gateway has no push channel. An admin can add one to its configuration.'
  if (!canPush) return 'This needs HTTPS and, on an iPhone, the inbox added to the Home Screen.'
  return 'Hear of a request even when the inbox is closed.'
}

export function ThisDevice(): ReactNode {
  const [theme, setTheme] = useState(savedTheme)
  const push = useGet<Push>('/v1/push').data
  const endpoint = useQuery({
    queryKey: ['push endpoint'],
    queryFn: async () => (await currentSubscription())?.endpoint ?? '',
  }).data
  const key = push?.public_key
  const change = useChange((on: boolean) => (on && key ? subscribe(key) : unsubscribe()))
  return (
    <Section title="This device">
      <div className="panel divided">
        <div className="item padded">
          <div>
            <strong>Notifications</strong>
            <p className="muted small">{pushNote(push)}</p>
          </div>
          <Switch
            label="Notifications"
            on={push?.endpoints.includes(endpoint ?? '') ?? false}
            disabled={!key || !canPush || change.isPending}
            onChange={change.mutate}
          />
        </div>
        <div className="item padded">
          <strong>Appearance</strong>
          <Segments
            label="Appearance"
            options={THEMES}
            value={theme}
            onChange={(chosen) => {
              applyTheme(chosen)
              setTheme(chosen)
            }}
          />
        </div>
      </div>
      <Failure error={change.error} />
    </Section>
  )
}
