import { Component, type ReactNode } from 'react'
import { Button } from '../ui/Button.tsx'
import { Failure } from '../ui/Callout.tsx'
import { Page } from '../ui/Page.tsx'

/** A page that cannot be drawn whole shows none of itself, and so offers no decision. */
export class Boundary extends Component<{ children: ReactNode }, { error: Error | null }> {
  override state = { error: null }

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error }
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children
    return (
      <Page
        title="This page could not be shown"
        actions={<Button onClick={() => location.reload()}>Reload</Button>}
      >
        <Failure error={this.state.error} />
      </Page>
    )
  }
}
