import { Command } from '../../server/index.ts';
import { startDemo } from './demo.ts';

export function demoCommand(): Command {
  return new Command('demo')
    .description('show everything, with made-up traffic on a throw-away database')
    .option('--port <number>', 'where it listens (default: any free one)', '0')
    .action(async ({ port }: { port: string }) => {
      const signalled = new Promise((resolve) => {
        for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, resolve);
      });
      console.log('Starting the demo ...');
      await using running = await startDemo(port);
      running.startTraffic();
      console.log(`\nOpen this link, which signs you in:\n\n  ${running.link}\n`);
      console.log(
        `This one shows what a customer with SIM cards sees:\n\n  ${running.customerLink}\n`,
      );
      console.log(`This one tells what happened to one booking:\n\n  ${running.timelineLink}\n`);
      console.log(
        'A list of bookings for Inventory, Reconciliation. As its time, give any minute after this one:' +
          `\n\n  ${running.orderList}\n`,
      );
      console.log('All its data is made up. Ctrl-C ends it, and leaves nothing behind.');
      await signalled;
    });
}
