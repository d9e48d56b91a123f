import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type RunningServer, readConfig, startServer } from '../../server/index.ts';
import { Api } from './api.ts';
import { bookRooms, TOUR_KEY } from './bookings.ts';
import { serveCustomers } from './customers.ts';
import { beginCutover } from './cutover.ts';
import { reportFailures } from './failures.ts';
import { runFleet } from './fleet.ts';
import { runOffice } from './office.ts';
import { acknowledgeWarnings } from './on-call.ts';
import { writeOrderList } from './order-list.ts';
import { addCarrierThatGoesDown } from './outage.ts';
import { addSigningCarrier } from './protocol.ts';
import { addEndpoints } from './receivers.ts';
import { sellTickets } from './rush.ts';
import { addSilences } from './silences.ts';
import { DEMO_MODULES } from './stage.ts';
import { raiseStorms } from './storm.ts';

interface Demo extends AsyncDisposable {
  server: RunningServer;
  link: string;
  customerLink: string;
  timelineLink: string;
  orderList: string;
  /** Apart from the set-up, which traffic would slow down many times on a busy machine. */
  startTraffic(): void;
}

/** It reads no variable, so it cannot find a configured database, store or relay. */
export async function startDemo(port: string): Promise<Demo> {
  await using started = new AsyncDisposableStack();
  const folder = await mkdtemp(join(tmpdir(), 'ballast-demo-'));
  started.defer(() => rm(folder, { recursive: true, force: true }));
  const token = randomBytes(24).toString('base64url');
  const config = readConfig({
    PORT: port,
    BALLAST_DATA_DIR: folder,
    BALLAST_ADMIN_TOKEN: token,
    BALLAST_LOG_LEVEL: 'silent',
    BALLAST_OUTBOUND_ALLOW: '127.0.0.1/32',
    BALLAST_FAILURE_NOTIFICATION_FILE: join(folder, 'no-relay'),
  });
  const server = await startServer({ ...config, isThrowAway: true }, DEMO_MODULES);
  const outsideParties = started.use(new AsyncDisposableStack());
  started.defer(() => server.stop());
  const api = started.use(new Api(server.url, token));
  await addEndpoints(api, outsideParties);
  await bookRooms(api);
  await beginCutover(api);
  const orderList = await writeOrderList(api, folder);
  await reportFailures(api, outsideParties);
  await raiseStorms(api, outsideParties);
  await addSilences(api);
  acknowledgeWarnings(api);
  await runFleet(api, outsideParties);
  const customerToken = await serveCustomers(api, outsideParties);
  await addCarrierThatGoesDown(api, outsideParties);
  await addSigningCarrier(api, outsideParties);
  await sellTickets(api);
  await runOffice(api);
  return Object.assign(started.move(), {
    server,
    link: `${server.url}/#token=${token}`,
    customerLink: `${server.url}/?page=cards#token=${customerToken}`,
    timelineLink: `${server.url}/?page=timeline&id=${TOUR_KEY}#token=${token}`,
    orderList,
    startTraffic: () => api.startTraffic(),
  });
}
