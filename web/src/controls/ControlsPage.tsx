import type { ReactNode } from 'react'
import type { SwitchBoard, SwitchKind } from '../../../src/contract/inbox/switches.ts'
import { Text } from '../text/Text.tsx'
import { Loaded } from '../ui/Loaded.tsx'
import { Page, Section } from '../ui/Page.tsx'
import { Channels } from './Channels.tsx'
import { Control } from './Control.tsx'
import { describeSwitch, useBoard } from './switches.ts'
import './controls.css'

interface Props {
  board: SwitchBoard
  kind: SwitchKind
  caption: string
  targets: { target: string; name: string; note: string }[]
}

function Targets({ board, kind, caption, targets }: Props): ReactNode {
  return (
    <ul className="panel divided">
      {targets.map(({ target, name, note }) => {
        const set = board.switches.find((one) => one.kind === kind && one.target === target)
        return (
          <li key={target} className="control-row padded">
            <div>
              <strong>{name}</strong>
              <p className="small toned" data-tone={set ? 'warn' : 'neutral'}>
                <Text>{set ? describeSwitch(set) : note}</Text>
              </p>
            </div>
            <div className="control-switches">
              <div>
                {caption}
                <Control board={board} kind={kind} target={target} />
              </div>
            </div>
          </li>
        )
      })}
    </ul>
  )
}

export function ControlsPage(): ReactNode {
  return (
    <Page
      title="Controls"
      description="Stop things now, without a change to the configuration. Every switch is audited."
    >
      <Loaded query={useBoard()}>
        {(board) => (
          <>
            <Targets
              board={board}
              kind="pause_all"
              caption="Pause"
              targets={[{ target: '*', name: 'Everything', note: 'Every agent and every tool.' }]}
            />
            <Channels />
            <Section title="Agents">
              <Targets
                board={board}
                kind="pause_agent"
                caption="Pause"
                targets={board.agents.map(({ name, owner }) => ({
                  target: name,
                  name,
                  note: `Owned by ${owner}`,
                }))}
              />
            </Section>
            <Section title="People">
              <Targets
                board={board}
                kind="suspend"
                caption="Suspend"
                targets={board.people.map(({ name, roles }) => ({
                  target: name,
                  name,
                  note: roles.join(', ') || 'No roles',
                }))}
              />
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  )
}
