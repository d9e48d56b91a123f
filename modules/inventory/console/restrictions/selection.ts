// A block of the calendar's cells, chosen as in a spreadsheet.
import { type HTMLAttributes, type KeyboardEvent, useEffect, useRef, useState } from 'react';
import type { Area } from './restrict.tsx';

interface Place {
  room: string;
  date: string;
}

export interface Selection {
  /** Unset while nothing is selected. */
  area: Area | undefined;
  clear: () => void;
  has: (place: Place) => boolean;
  /** The grid is one stop for Tab, and the arrow keys move within it. */
  tabIndexOf: (place: Place) => number;
  handlersOf: (place: Place) => HTMLAttributes<HTMLElement>;
}

const STEPS: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

function between(all: string[], one: string, other: string): string[] {
  const ends = [all.indexOf(one), all.indexOf(other)];
  return all.slice(Math.min(...ends), Math.max(...ends) + 1);
}

function stepped(all: string[], from: string, step: number): number {
  return Math.min(Math.max(all.indexOf(from) + step, 0), all.length - 1);
}

/** Places are kept by name, so a room type that appears meanwhile does not shift the selection. */
export function useSelection(rooms: string[], days: string[], maySelect: boolean): Selection {
  const [state, setState] = useState<{ anchor: Place; head?: Place }>();
  const isDragging = useRef(false);
  useEffect(() => {
    const drop = (): void => void (isDragging.current = false);
    addEventListener('mouseup', drop);
    return () => removeEventListener('mouseup', drop);
  }, []);

  const shown = (place?: Place): Place | undefined =>
    place && rooms.includes(place.room) && days.includes(place.date) ? place : undefined;
  const anchor = shown(state?.anchor);
  const head = anchor && shown(state?.head);
  const current = head ?? anchor ?? { room: rooms[0], date: days[0] };
  const [from = '', to = ''] = anchor && head ? [anchor.date, head.date].sort() : [];
  const area = anchor && head && { roomTypeIds: between(rooms, anchor.room, head.room), from, to };

  function reach(place: Place, isExtending: boolean, start = place): void {
    setState(
      isExtending && maySelect ? { anchor: anchor ?? start, head: place } : { anchor: place },
    );
  }

  function onKeyDown(place: Place, event: KeyboardEvent<HTMLElement>): void {
    const step = STEPS[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === 'Escape') return reach(place, false);
    if (!step && event.key !== ' ') return;
    event.preventDefault();
    if (!step) return setState({ anchor: place, head: maySelect ? place : undefined });
    const [row, column] = [stepped(rooms, place.room, step[0]), stepped(days, place.date, step[1])];
    reach({ room: rooms[row] ?? '', date: days[column] ?? '' }, event.shiftKey, place);
    const cells = event.currentTarget.closest('tbody')?.rows[row]?.querySelectorAll('td');
    cells?.[column]?.querySelector<HTMLElement>('[tabindex]')?.focus();
  }

  return {
    area,
    clear: () => setState(anchor && { anchor }),
    has: ({ room, date }) => date >= from && date <= to && !!area?.roomTypeIds.includes(room),
    tabIndexOf: ({ room, date }) => (room === current.room && date === current.date ? 0 : -1),
    handlersOf: (place) => ({
      onMouseDown({ button, shiftKey }) {
        if (button !== 0) return;
        isDragging.current = true;
        reach(place, shiftKey);
      },
      onMouseEnter: () => isDragging.current && reach(place, true),
      // The browser would open the night's link in a new window.
      onClickCapture: (event) => event.shiftKey && maySelect && event.preventDefault(),
      onKeyDown: (event) => onKeyDown(place, event),
    }),
  };
}
