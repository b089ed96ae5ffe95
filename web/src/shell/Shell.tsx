import { WifiOff } from 'lucide-react'
import { lazy, type ReactNode, Suspense } from 'react'
import { Link, Route, Switch, useLocation, useRoute } from 'wouter'
import { AccountPage } from '../account/AccountPage.tsx'
import { useLive } from '../api/live.ts'
import { ApprovalsPage } from '../approvals/ApprovalsPage.tsx'
import { AuditPage } from '../audit/AuditPage.tsx'
import { StoryPage } from '../audit/StoryPage.tsx'
import { ControlsPage } from '../controls/ControlsPage.tsx'
import { ToolsPage } from '../controls/ToolsPage.tsx'
import { ReviewPage } from '../review/ReviewPage.tsx'
import { RunsPage } from '../runs/RunsPage.tsx'
import { Skeleton } from '../ui/Loaded.tsx'
import { Page } from '../ui/Page.tsx'
import { Toasts } from '../ui/Toasts.tsx'
import { Boundary } from './Boundary.tsx'
import { Navigation } from './Navigation.tsx'
import './shell.css'

const OversightPage = lazy(async () => ({
  default: (await import('../oversight/OversightPage.tsx')).OversightPage,
}))

function Pages(): ReactNode {
  const [path] = useLocation()
  const [, card] = useRoute('/actions/:id')
  // One element serves both addresses, so that opening a card leaves the list as it is.
  if (path === '/' || card) return <ApprovalsPage id={card?.id} />
  return (
    <Switch>
      <Route path="/review" component={ReviewPage} />
      <Route path="/runs" component={RunsPage} />
      <Route path="/tools" component={ToolsPage} />
      <Route path="/controls" component={ControlsPage} />
      <Route path="/audit" component={AuditPage} />
      <Route path="/audit/:id">{({ id }) => <StoryPage id={id} />}</Route>
      <Route path="/oversight/*?">
        <OversightPage />
      </Route>
      <Route path="/account" component={AccountPage} />
      <Route>
        <Page title="No such page">
          <Link href="/">Go to the approvals</Link>
        </Page>
      </Route>
    </Switch>
  )
}

export function Shell(): ReactNode {
  const [path] = useLocation()
  const connected = useLive()
  return (
    <div className="shell">
      <Navigation />
      <main id="main" tabIndex={-1}>
        <div key={path.startsWith('/actions/') ? '/' : path} className="content">
          <Boundary>
            <Suspense fallback={<Skeleton />}>
              <Pages />
            </Suspense>
          </Boundary>
        </div>
      </main>
      <Toasts />
      <div role="status" className="offline">
        {!connected && (
          <span className="badge" data-tone="bad">
            <WifiOff /> Reconnecting. This may be out of date
          </span>
        )}
      </div>
    </div>
  )
}
