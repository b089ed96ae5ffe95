import { CheckCheck, Inbox, ListFilter } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import type { InboxPage } from '../../../src/contract/inbox/list.ts'
import { countOf, usePages } from '../api/pages.ts'
import { CardPane } from '../card/CardPane.tsx'
import { useBoard, useTools } from '../controls/switches.ts'
import { useTitle } from '../lib/title.ts'
import { Button } from '../ui/Button.tsx'
import { Empty } from '../ui/Empty.tsx'
import { Filter } from '../ui/Filter.tsx'
import { Loaded } from '../ui/Loaded.tsx'
import { Segments } from '../ui/Segments.tsx'
import { Banners } from './Banners.tsx'
import { HistoryList } from './HistoryList.tsx'
import { useListKeys } from './keys.ts'
import { WaitingList } from './WaitingList.tsx'
import './approvals.css'

const VIEWS = { mine: 'For you', all: 'All waiting', history: 'History' }
const NO_FILTERS = { tool: '', agent: '' }

type Chosen = typeof NO_FILTERS

function Filters({ filters, onChange }: { filters: Chosen; onChange: (filters: Chosen) => void }): ReactNode {
  const tools = useTools().data?.tools.map(({ name }) => name)
  const agents = useBoard().data?.agents.map(({ name }) => name)
  return (
    <>
      <Filter
        noun="tool"
        names={tools}
        value={filters.tool}
        onChange={(tool) => onChange({ ...filters, tool })}
      />
      <Filter
        noun="agent"
        names={agents}
        value={filters.agent}
        onChange={(agent) => onChange({ ...filters, agent })}
      />
    </>
  )
}

function Placeholder({ waiting }: { waiting: boolean }): ReactNode {
  useTitle('Approvals')
  return (
    <div className="placeholder">
      <Empty icon={Inbox} title={waiting ? 'Open a request to decide it' : 'One yes, one call, one record'}>
        {waiting ? (
          <p>
            <kbd>J</kbd> and <kbd>K</kbd> move through the list.
          </p>
        ) : (
          <p>
            A risky call waits here until someone approves that exact call. If nobody does, it never runs.
          </p>
        )}
      </Empty>
    </div>
  )
}

/** The list, with the open card beside it; a narrow screen shows one or the other. */
export function ApprovalsPage({ id }: { id: string | undefined }): ReactNode {
  const [view, setView] = useState<keyof typeof VIEWS>('mine')
  const [filters, setFilters] = useState(NO_FILTERS)
  const [filtering, setFiltering] = useState(false)
  const pages = usePages<InboxPage>('/v1/inbox', { scope: view === 'all' ? 'all' : 'mine', ...filters })
  const rows = useMemo(() => pages.data?.pages.flatMap((page) => page.actions) ?? [], [pages.data])
  const listKey = JSON.stringify([view, filters])
  const Title = id ? 'h2' : 'h1'
  useListKeys()

  const empty =
    filters.tool || filters.agent ? (
      <Empty icon={ListFilter} title="Nothing matches these filters">
        <Button onClick={() => setFilters(NO_FILTERS)}>Clear filters</Button>
      </Empty>
    ) : (
      <Empty icon={CheckCheck} title={view === 'mine' ? 'Nothing waits for you' : 'Nothing is waiting'}>
        <p>When an agent needs a yes, its request appears here at once, and the tab’s title counts it.</p>
        <Button onClick={() => setView('history')}>See past calls</Button>
      </Empty>
    )

  return (
    <div className={id ? 'split reading' : 'split'}>
      <section className="list-pane" aria-label="Approvals">
        <div className="toolbar">
          <Title>Approvals</Title>
          <span className="muted numeric grow">{view !== 'history' && countOf(pages.data?.pages[0])}</span>
          <Button
            variant="quiet"
            icon={ListFilter}
            aria-expanded={filtering}
            onClick={() => {
              setFiltering(!filtering)
              setFilters(NO_FILTERS)
            }}
          >
            Filter
          </Button>
        </div>
        <div className="list-filters">
          <Segments label="Show" options={VIEWS} value={view} onChange={setView} />
          {filtering && <Filters filters={filters} onChange={setFilters} />}
        </div>
        {view === 'history' ? (
          <HistoryList key={listKey} filters={filters} />
        ) : (
          <Loaded query={pages}>
            {() => (rows.length === 0 ? empty : <WaitingList key={listKey} rows={rows} pages={pages} />)}
          </Loaded>
        )}
        <Banners />
      </section>
      {id ? (
        <CardPane
          key={id}
          id={id}
          next={rows.find((row) => row.can_decide && row.action_id !== id)?.action_id}
        />
      ) : (
        <Placeholder waiting={rows.length > 0} />
      )}
    </div>
  )
}
