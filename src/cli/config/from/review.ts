import { createInterface } from 'node:readline'
import { APPROVALS } from '../../../contract/verdict.ts'
import { print } from '../../common.ts'
import { line, table } from '../../inbox/text.ts'
import type { Candidate } from './draft.ts'
import type { Proposal, Risk } from './propose.ts'

export interface Review {
  /** By tool. One that is missing was confirmed by nobody. */
  verdicts: Map<string, Proposal['approval']>
  rewrite: boolean
}

type Choose = <Choice extends string>(
  question: string,
  choices: readonly Choice[],
  usual: Choice,
) => Promise<Choice>

const QUESTIONS: [string, Risk[]][] = [
  ['FINAL', ['irreversible']],
  ['OUTSIDERS', ['visible']],
  ['MONEY/ACCESS', ['money', 'access']],
  ['DATA OUT', ['egress']],
]

function proposalTable(tools: Candidate[]): string {
  const rows = tools.map(({ name, proposal }) => [
    name,
    ...QUESTIONS.map(([, risks]) => (risks.some((risk) => proposal.risks.includes(risk)) ? 'yes' : '-')),
    proposal.approval,
  ])
  return table(['TOOL', ...QUESTIONS.map(([heading]) => heading), 'PROPOSED'], rows)
}

/** Shows the proposals and, in a terminal, asks. `rewritable` is a client's file that nobody has yet asked to rewrite. */
export async function review(tools: Candidate[], rewritable: string | undefined): Promise<Review> {
  if (tools.length > 0) {
    await print(`\n${proposalTable(tools)}\n\nThese are guesses from what each tool says of itself.`)
  }
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    await print('With no terminal to confirm in, every tool starts as before_call.')
    return { verdicts: new Map(), rewrite: false }
  }
  const terminal = createInterface({ input: process.stdin, output: process.stdout })
  // Unlike `question`, the iterator keeps lines that are typed ahead, and ends on Ctrl-C and Ctrl-D.
  const lines = terminal[Symbol.asyncIterator]()
  const choose: Choose = async (question, choices, usual) => {
    for (;;) {
      terminal.setPrompt(`${question} ${choices.join(', ')} [${usual}]: `)
      terminal.prompt()
      const { done, value } = await lines.next()
      if (done) throw new Error('\nStopped. Nothing was written.')
      const answer = value.trim().toLowerCase()
      // "no" must not be read as the start of "none", which lets a tool run unasked.
      const choice = choices.find((each) => (each === 'none' ? each === answer : each.startsWith(answer)))
      if (answer === '') return usual
      if (choice) return choice
    }
  }
  try {
    const verdicts = await confirm(tools, choose)
    const question = `Point ${rewritable} at the gateway, keeping a copy?`
    return { verdicts, rewrite: !!rewritable && (await choose(question, ['yes', 'no'], 'no')) === 'yes' }
  } finally {
    terminal.close()
  }
}

async function confirm(tools: Candidate[], choose: Choose): Promise<Review['verdicts']> {
  const verdicts: Review['verdicts'] = new Map()
  if (tools.length === 0) return verdicts
  await print('none runs at once, after_call runs and is then reviewed, before_call waits for a yes.')
  await print('Answer "no" to start every tool as before_call, or "each" to decide one by one.')
  const answer = await choose('Use these proposals?', ['yes', 'no', 'each'], 'no')
  for (const { name, proposal } of answer === 'no' ? [] : tools) {
    const { approval } = proposal
    verdicts.set(name, answer === 'yes' ? approval : await choose(`${line(name)}?`, APPROVALS, approval))
  }
  return verdicts
}
