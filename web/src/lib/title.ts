import { useEffect } from 'react'
import { createStore, useStore } from './store.ts'

/** How many requests wait, as shown in the tab's title. Empty for none. */
export const titleCount = createStore('')

export function useTitle(title: string): void {
  const count = useStore(titleCount)
  useEffect(() => {
    document.title = `${count && `(${count}) `}${title} · yesonce`
  }, [title, count])
}
