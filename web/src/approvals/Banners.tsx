import { BellOff, CirclePause } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { useMe } from '../api/session.ts'
import { isCutOff, isFailing, useChannels } from '../controls/Channels.tsx'
import { describeSwitch, useBoard } from '../controls/switches.ts'
import { PasskeyOffer } from '../identity/PasskeyOffer.tsx'
import { formatList } from '../lib/format.ts'
import { Text } from '../text/Text.tsx'

/** A channel's failure sends no event. */
const WATCH_MS = 30_000

/** They stand below the list, where one that appears moves no row. */
export function Banners(): ReactNode {
  const paused = useBoard().data?.switches.find(({ kind }) => kind === 'pause_all')
  const channels = useChannels(WATCH_MS).data?.channels ?? []
  const failing = channels.filter(isFailing)
  return (
    <div className="banners">
      <PasskeyOffer />
      {useMe().suspended && (
        <p className="banner" data-tone="bad">
          <CirclePause />
          You are suspended, and can decide nothing until an admin lifts it.
        </p>
      )}
      {paused && (
        <p className="banner" data-tone="warn">
          <CirclePause />
          <span>
            <Text>{describeSwitch(paused)}</Text> <Link href="/controls">See the controls</Link>
          </span>
        </p>
      )}
      {channels.some(isCutOff) && (
        <p className="banner" data-tone="warn">
          <BellOff />
          <span>
            The connection to Slack is lost, so decide here. <Link href="/controls">See why</Link>
          </span>
        </p>
      )}
      {failing.length > 0 && (
        <p className="banner" data-tone="warn">
          <BellOff />
          <span>
            Some notices have not arrived through {formatList(failing.map(({ name }) => name))}.{' '}
            <Link href="/controls">See why</Link>
          </span>
        </p>
      )}
    </div>
  )
}
