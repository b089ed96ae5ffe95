import { ShieldAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { SwitchBoard } from '../../../src/contract/inbox/switches.ts'
import type { ToolView } from '../../../src/contract/tools.ts'
import type { Approval } from '../../../src/contract/verdict.ts'
import { Risks } from '../actions/Risks.tsx'
import { Text } from '../text/Text.tsx'
import { Badge } from '../ui/Badge.tsx'
import { Loaded } from '../ui/Loaded.tsx'
import { Page } from '../ui/Page.tsx'
import type { Tone } from '../ui/tone.ts'
import { Control } from './Control.tsx'
import { useBoard, useTools } from './switches.ts'
import './controls.css'

const VERDICTS: Record<Approval, { label: string; tone: Tone }> = {
  none: { label: 'Runs unasked', tone: 'good' },
  after_call: { label: 'Reviewed afterwards', tone: 'accent' },
  before_call: { label: 'Needs approval', tone: 'warn' },
  deny: { label: 'Denied', tone: 'bad' },
}

function Tool({ tool, board }: { tool: ToolView; board: SwitchBoard }): ReactNode {
  const { label, tone } = VERDICTS[tool.approval]
  const overdue = tool.review_by !== null && tool.review_by < new Date().toISOString().slice(0, 10)
  return (
    <li className="control-row padded">
      <div className="stack tight">
        <div className="row">
          <strong className="mono">
            <Text>{tool.name}</Text>
          </strong>
          <Badge tone={tone}>{label}</Badge>
          <Risks risks={tool.risks} />
          {tool.untrusted && <Badge icon={ShieldAlert}>Untrusted results</Badge>}
        </div>
        <Text>{tool.reason}</Text>
        <p className="muted small">
          {tool.owner ? `Owned by ${tool.owner}` : 'No owner'} ·{' '}
          <span className="toned" data-tone={overdue ? 'bad' : 'neutral'}>
            {tool.review_by ? `Review ${overdue ? 'was due' : 'by'} ${tool.review_by}` : 'No review date'}
          </span>
        </p>
      </div>
      <div className="control-switches">
        <div>
          <Control board={board} kind="approve_each" target={tool.name} />
          Approve each call
        </div>
        <div>
          <Control board={board} kind="pause_tool" target={tool.name} />
          Pause
        </div>
      </div>
    </li>
  )
}

export function ToolsPage(): ReactNode {
  const [search, setSearch] = useState('')
  const tools = useTools()
  const board = useBoard()
  return (
    <Page
      title="Tools"
      description="Each tool’s own verdict, before its rules and limits. A switch can only tighten it; loosening takes a change to the configuration file."
    >
      <div className="stack">
        <input
          className="input search"
          type="search"
          aria-label="Find a tool"
          placeholder="Find a tool"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        <Loaded query={tools}>
          {({ tools }) => {
            const found = tools.filter((tool) =>
              tool.name.toLowerCase().includes(search.trim().toLowerCase()),
            )
            if (found.length === 0) return <p className="muted">No tool found.</p>
            return (
              <Loaded query={board}>
                {(board) => (
                  <ul className="panel divided">
                    {found.map((tool) => (
                      <Tool key={tool.name} tool={tool} board={board} />
                    ))}
                  </ul>
                )}
              </Loaded>
            )
          }}
        </Loaded>
      </div>
    </Page>
  )
}
