import { ReceiptText, Sparkles, StickyNote, UserCheck, Wrench } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { TraceItem } from '../../../src/contract/inbox/runs.ts'
import type { StepReport } from '../../../src/contract/runs.ts'
import { Decisions } from '../actions/Decisions.tsx'
import { STATUS, StatusBadge } from '../actions/Status.tsx'
import { formatCost, formatList, plural } from '../lib/format.ts'
import { actionLink } from '../lib/links.ts'
import { Text } from '../text/Text.tsx'
import { TimeLeft } from '../ui/Time.tsx'
import { Moment } from '../ui/Timeline.tsx'

const SENT = ['executing', 'executed', 'failed', 'outcome_unknown']

function ModelStep({ step, at }: { step: StepReport; at: string }): ReactNode {
  const tokens = (step.input_tokens ?? 0) + (step.output_tokens ?? 0)
  const details = [step.model, tokens && plural(tokens, 'token'), step.cost && formatCost(step.cost)]
  const title = (
    <>
      <strong>{step.type === 'model' ? 'Model call' : 'Note'}</strong>
      <span className="muted small">
        <Text>{details.filter(Boolean).join(' · ')}</Text>
      </span>
    </>
  )
  return (
    <Moment icon={step.type === 'model' ? Sparkles : StickyNote} title={title} at={at}>
      {step.text && <Text>{step.text}</Text>}
    </Moment>
  )
}

export function TraceStep({ item }: { item: TraceItem }): ReactNode {
  if (item.type === 'step') return <ModelStep step={item.step} at={item.at} />
  const { action } = item
  const status = item.type === 'approval' && SENT.includes(action.status) ? 'approved' : action.status
  const title = (
    <>
      <strong>{item.type === 'approval' ? 'Approval' : 'Call'}</strong>
      <code>
        <Text>{action.tool}</Text>
      </code>
      <StatusBadge status={status} />
      {status === 'pending_approval' && <TimeLeft until={action.expires_at} />}
    </>
  )
  return (
    <Moment
      icon={item.type === 'approval' ? UserCheck : Wrench}
      tone={STATUS[status].tone}
      title={title}
      at={item.at}
    >
      <p>
        <Link href={actionLink(action.action_id)} className="quiet-link">
          <Text>{action.summary}</Text>
        </Link>
      </p>
      {item.type === 'approval' && <Decisions decisions={item.decisions} />}
      {item.type === 'call' && item.receipt && (
        <p className="muted small">
          <ReceiptText className="inline-icon" /> Receipt <code>{item.receipt.receipt_id}</code>
          {item.receipt.approved_by.length > 0 && `, approved by ${formatList(item.receipt.approved_by)}`}
        </p>
      )}
    </Moment>
  )
}
