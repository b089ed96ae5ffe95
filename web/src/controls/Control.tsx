import { type ReactNode, useState } from 'react'
import type { SwitchBoard, SwitchKind } from '../../../src/contract/inbox/switches.ts'
import { Text } from '../text/Text.tsx'
import { Confirm } from '../ui/Confirm.tsx'
import { Switch } from '../ui/Switch.tsx'
import { describeSwitch, setSwitch } from './switches.ts'

const PAUSE = 'New calls are denied and approved ones are held. Waiting requests still expire.'
const KINDS: Record<SwitchKind, { verb: string; effect: string }> = {
  pause_all: { verb: 'Pause', effect: PAUSE },
  pause_agent: { verb: 'Pause', effect: PAUSE },
  pause_tool: { verb: 'Pause', effect: PAUSE },
  approve_each: {
    verb: 'Approve each call',
    effect: 'Every call will wait for a yes, even one that the policy would let through.',
  },
  suspend: {
    verb: 'Suspend',
    effect: 'They can decide nothing, and their approvals of unsent calls stop counting.',
  },
}

interface Props {
  board: SwitchBoard
  kind: SwitchKind
  target: string
}

/** One switch. Setting it and lifting it both ask first, and both are audited. */
export function Control({ board, kind, target }: Props): ReactNode {
  const [wanted, setWanted] = useState<boolean | null>(null)
  const set = board.switches.find((one) => one.kind === kind && one.target === target)
  const { verb, effect } = KINDS[kind]
  const label = kind === 'pause_all' ? 'Pause everything' : `${verb}: ${target}`
  return (
    <>
      <Switch
        label={label}
        on={set !== undefined}
        disabled={set ? !set.can_lift : !board.can_set[kind].includes(target)}
        onChange={setWanted}
      />
      {wanted !== null && (
        <Confirm
          title={wanted ? label : 'Lift this switch'}
          confirm={wanted ? verb : 'Lift it'}
          danger={wanted && kind !== 'approve_each'}
          note={{ label: 'Reason' }}
          run={(reason) => setSwitch({ kind, target, on: wanted, reason })}
          onClose={() => setWanted(null)}
        >
          <p className="muted">{set && !wanted ? <Text>{describeSwitch(set)}</Text> : effect}</p>
        </Confirm>
      )}
    </>
  )
}
