import { connect, createServer, type Socket } from 'node:net';
import { listenOnLoopback } from './ports.ts';

/** Stands between a client and an instance, and loses what a network can lose. */
export async function cuttingProxy(instanceUrl: string) {
  const links = new Set<{ near: Socket; far: Socket; isSilent: boolean }>();
  const state = { toLose: 0, text: '', isRefusing: false, sent: '' };
  const server = createServer((near) => {
    if (state.isRefusing) return void near.resetAndDestroy();
    const far = connect(Number(new URL(instanceUrl).port), '127.0.0.1');
    const link = { near, far, isSilent: false };
    let losesAnswer = false;
    links.add(link);
    for (const [one, other] of [
      [near, far],
      [far, near],
    ] as const) {
      one.setNoDelay().on('error', () => {});
      one.on('close', () => link.isSilent || other.destroy());
    }
    near.on('data', (chunk) => {
      if (link.isSilent) return;
      state.sent += chunk.toString();
      losesAnswer ||= state.toLose > 0 && chunk.includes(state.text);
      far.write(chunk);
    });
    far.on('data', (chunk) => {
      if (link.isSilent) return;
      // An instance may first say that it cannot repeat: the answer to lose is that of the work.
      if (!losesAnswer || chunk.includes('412 Precondition')) return void near.write(chunk);
      state.toLose--;
      near.destroy();
    });
  });
  const cut = () => {
    for (const { near, far } of links) for (const socket of [near, far]) socket.destroy();
    links.clear();
  };
  return {
    url: `http://127.0.0.1:${await listenOnLoopback(server)}`,
    /** All that clients have sent. */
    sent: () => state.sent,
    /** The next requests that hold `text` arrive and run, and their answers are lost. */
    loseAnswers(text: string, count = 1) {
      Object.assign(state, { text, toLose: count });
    },
    /** Resets every connection, and new ones too until `open`. */
    refuse() {
      state.isRefusing = true;
      cut();
    },
    open() {
      state.isRefusing = false;
    },
    /** The open connections swallow all traffic from now on, with no reset. */
    silence() {
      for (const link of links) link.isSilent = true;
    },
    [Symbol.dispose]() {
      server.close();
      cut();
    },
  };
}
