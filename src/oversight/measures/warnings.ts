import type { Warning } from '../../contract/oversight.ts'
import { count, percent, timeSpan } from '../../contract/oversight-words.ts'
import { timeText } from '../../core/time.ts'
import { wilson } from './statistics.ts'

const ENOUGH_REQUESTS = 20
const TOLERABLE_EXPIRY = 0.1

export type Finding =
  | { kind: 'too_fast'; too_fast: number; approvals: number; median_seconds: number; needed_seconds: number }
  | { kind: 'burst'; approvals: number; seconds: number }
  | { kind: 'always_approves'; streak: number; too_fast: number; missed_drills: number; expected: number }
  | { kind: 'many_expire'; expired: number; asked: number }

const TO_TRY: Record<Warning['kind'], string> = {
  always_approves:
    'Let drills tell. If they are caught, these calls may not need a person; if they get through, rotate reviewers or send them fewer requests.',
  too_fast:
    'Find the routine requests among these and let a rule pass them, after `yesonce replay`. Make sure that the card leads with what matters.',
  burst: 'Set `routing.max_per_sitting`, or spread requests over more people so that no queue builds up.',
  many_expire:
    'Check that the approvers are the right people and are told where they look. Add `escalate`, or lengthen `expires_in`.',
}

function inWords(finding: Finding): string {
  switch (finding.kind) {
    case 'too_fast':
      return `${finding.too_fast} of ${finding.approvals} approvals in a row came sooner than their cards could be skimmed: typically after ${timeSpan(finding.median_seconds)}, where ${timeSpan(finding.needed_seconds)} is needed.`
    case 'burst':
      return `${count(finding.approvals)} approvals within ${timeSpan(finding.seconds)}.`
    case 'many_expire':
      return `${count(finding.expired)} of ${count(finding.asked)} requests (${percent(finding.expired / finding.asked)}) expired.`
    case 'always_approves': {
      const { streak, too_fast, missed_drills, expected } = finding
      const signs = [
        too_fast > 0 && `${count(too_fast)} of them came too fast`,
        missed_drills > 0 &&
          `${count(missed_drills)} ${missed_drills === 1 ? 'drill' : 'drills'} got through`,
        expected >= 2 && `other decisions on such requests would predict about ${count(expected)} objections`,
      ]
      return `${[`${count(streak)} approvals in a row with no edit or rejection`, ...signs].filter(Boolean).join('; ')}.`
    }
  }
}

export function warningOf(subject: string, finding: Finding, first: number, last: number): Warning {
  const { kind, ...evidence } = finding
  return {
    kind,
    subject,
    text: inWords(finding),
    evidence,
    try: TO_TRY[kind],
    first_at: timeText(first),
    last_at: timeText(last),
  }
}

/** Raised once it is 95% certain that more than a tenth expire. */
export function expiryWarning(
  subject: string,
  { expired, asked }: { expired: number; asked: number },
  { first, last }: { first: number; last: number },
): Warning[] {
  if (asked < ENOUGH_REQUESTS || wilson(expired, asked)[0] <= TOLERABLE_EXPIRY) return []
  return [warningOf(subject, { kind: 'many_expire', expired, asked }, first, last)]
}
