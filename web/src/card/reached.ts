import { type RefCallback, useCallback, useState } from 'react'

/** Whether the element given the ref has been on screen, or scrolled past. True until that is known. */
export function useReached(): [reached: boolean, ref: RefCallback<Element>] {
  const [reached, setReached] = useState(true)
  const ref = useCallback((element: Element) => {
    const observer = new IntersectionObserver(
      (entries) => {
        const seen = entries.some((entry) => entry.isIntersecting)
        setReached(seen)
        if (seen) observer.disconnect()
      },
      { root: element.closest('article'), rootMargin: '10000000px 0px 0px' },
    )
    observer.observe(element)
    return () => observer.disconnect()
  }, [])
  return [reached, ref]
}
