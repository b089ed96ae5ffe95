import { Document, isScalar, type Scalar, visit } from 'yaml'
import type { JsonObject } from '../../../contract/json.ts'
import { BASICS, LEGEND } from '../starter.ts'
import type { Candidate, Draft } from './draft.ts'
import type { Review } from './review.ts'

const UNREVIEWED = 'Imported, and not reviewed yet.'

/** The servers and tools, as users of secrets. */
export function entriesOf({ servers, tools }: Draft): JsonObject[] {
  return [...servers.values(), ...tools.map(({ definition }) => definition)]
}

export function renderConfig(draft: Draft, verdicts: Review['verdicts']): string {
  const secrets = draft.vault.entriesFor(entriesOf(draft))
  const sections = [
    '#\n# yesonce check    validates this file and lists the verdicts\n',
    BASICS,
    Object.keys(secrets).length > 0 &&
      `# The gateway holds the credentials, and sends each only to its origins.\n${yamlOf({ secrets })}`,
    draft.servers.size > 0 &&
      `# A server's tool with no entry under tools is before_call.\n${yamlOf({ servers: Object.fromEntries(draft.servers) })}`,
    draft.tools.length > 0 && `${LEGEND}${toolsOf(draft.tools, verdicts)}`,
  ]
  return sections.filter(Boolean).join('\n')
}

function toolsOf(tools: Candidate[], verdicts: Review['verdicts']): string {
  const entries = tools.map(({ name, definition, proposal }) => {
    const approval = verdicts.get(name)
    const risks = proposal.risks.length > 0 ? { risks: proposal.risks } : {}
    const reason =
      approval === proposal.approval ? proposal.reason : approval ? 'Chosen at import.' : UNREVIEWED
    const document = documentOf({
      [name]: { ...definition, ...risks, approval: approval ?? 'before_call', reason },
    })
    if (!approval && proposal.approval !== 'before_call') {
      const node = document.getIn([name, 'approval'], true) as Scalar
      node.comment = ` proposed: ${proposal.approval}`
    }
    return document.toString({ lineWidth: 0 }).replace(/(?<=^|\n)(?=[^\n])/g, '  ')
  })
  return `tools:\n${entries.join('\n')}`
}

function yamlOf(value: object): string {
  return documentOf(value).toString({ lineWidth: 0 })
}

/** Short lists of plain values stay on one line. */
function documentOf(value: object): Document {
  const document = new Document(value, { aliasDuplicateObjects: false })
  visit(document, {
    Seq(_, node) {
      node.flow = node.items.every(isScalar) && JSON.stringify(node).length < 90
    },
    Scalar(_, node) {
      if (typeof node.value === 'string' && node.value.includes('\n')) node.type = 'QUOTE_DOUBLE'
    },
  })
  return document
}
