// The client spells out its types so that its package needs no schema library. The type check fails here
// when they drift from the gateway's contract.
import type * as actions from '../../src/contract/actions.ts'
import type * as errors from '../../src/contract/errors.ts'
import type * as events from '../../src/contract/events.ts'
import type * as card from '../../src/contract/inbox/card.ts'
import type * as runs from '../../src/contract/runs.ts'
import type * as tools from '../../src/contract/tools.ts'
import type * as client from '../src/index.ts'

type Fits<Given extends Taken, Taken> = [Given, Taken]

export type Answers = [
  Fits<actions.ActionView, client.Action>,
  Fits<actions.ActionPage, client.ActionPage>,
  Fits<card.Card, client.Card>,
  Fits<runs.RunView, client.RunRecord>,
  Fits<events.ActionEvent, client.ActionEvent>,
  Fits<tools.ToolView, client.Tool>,
  Fits<errors.ErrorCode, client.ErrorCode>,
]

export type Requests = [
  Fits<client.Context, actions.Context>,
  Fits<client.Decision & { digest: string }, actions.DecisionRequest>,
  Fits<keyof client.ActionFilter, keyof actions.ActionQuery>,
  Fits<client.Step, Partial<runs.StepReport>>,
  Fits<client.RunEnding, Partial<runs.RunEnd>>,
]
