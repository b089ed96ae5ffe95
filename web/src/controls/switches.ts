import type { UseQueryResult } from '@tanstack/react-query'
import type {
  SwitchBoard,
  SwitchKind,
  SwitchRequest,
  SwitchView,
} from '../../../src/contract/inbox/switches.ts'
import type { ToolView } from '../../../src/contract/tools.ts'
import { post } from '../api/client.ts'
import { useGet } from '../api/queries.ts'

export function useBoard(): UseQueryResult<SwitchBoard> {
  return useGet('/v1/switches', {}, { live: true })
}

export function useTools(): UseQueryResult<{ tools: ToolView[] }> {
  return useGet('/v1/tools')
}

export function setSwitch(request: SwitchRequest): Promise<SwitchBoard> {
  return post('/v1/switches', request)
}

const DEEDS: Record<SwitchKind, (target: string) => string> = {
  pause_all: () => 'paused everything',
  pause_agent: (agent) => `paused the agent ${agent}`,
  pause_tool: (tool) => `paused the tool ${tool}`,
  approve_each: (tool) => `asked to approve each call of ${tool}`,
  suspend: (person) => `suspended ${person}`,
}

export function describeSwitch({ kind, target, by, reason }: SwitchView): string {
  return `${by} ${DEEDS[kind](target)}${reason ? `: “${reason}”` : '.'}`
}
