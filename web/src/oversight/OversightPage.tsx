import type { ReactNode } from 'react'
import { Route, Switch } from 'wouter'
import { MonthPage } from './MonthPage.tsx'
import { OverviewPage } from './OverviewPage.tsx'
import { SecondReviewsPage } from './SecondReviewsPage.tsx'
import './oversight.css'

export function OversightPage(): ReactNode {
  return (
    <Switch>
      <Route path="/oversight/months/:month">{({ month }) => <MonthPage month={month} />}</Route>
      <Route path="/oversight/second-reviews" component={SecondReviewsPage} />
      <Route component={OverviewPage} />
    </Switch>
  )
}
