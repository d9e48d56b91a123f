import { describe, expect, it } from 'vitest';
import { releasedSurface, surface } from '../../scripts/surface.ts';
import * as host from '../../server/index.ts';

const [current, released] = [new Set(surface()), new Set(releasedSurface())];

describe('the exports, commands, variables, routes and setting keys', () => {
  it('have lost nothing that was released', () => {
    expect([...released.difference(current)]).toEqual([]);
  });

  it('are all in released.txt: `npm run generate` adds new ones', () => {
    expect([...current.difference(released)]).toEqual([]);
  });

  it('include all that the host exports at run time', () => {
    expect(Object.keys(host).filter((name) => !current.has(`export ballast ${name}`))).toEqual([]);
  });
});
