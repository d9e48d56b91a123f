import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Agent, fetch } from 'undici';
import { describe } from 'vitest';
import { temporaryFolder } from './deployment.ts';
import { freePort } from './ports.ts';
import { startProgram } from './process.ts';
import { until } from './until.ts';

const NGINX = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
  .map((folder) => join(folder, 'nginx'))
  .find((program) => existsSync(program));

/** A suite that is left out, and named, where there is no nginx. */
export function describeBehindNginx(name: string, suite: () => void) {
  describe.skipIf(!NGINX)(`${name}, behind nginx`, suite);
}

/** nginx on loopback, ending TLS for `upstream`. It buffers replies, as it does by default. */
export async function startNginx(upstream: string, directives = '') {
  await using started = new AsyncDisposableStack();
  const { path } = started.use(temporaryFolder());
  const certify =
    'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test ' +
    '-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem';
  execFileSync('openssl', certify.split(' '), { cwd: path, stdio: 'ignore' });
  const port = await freePort();
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  writeFileSync(
    join(path, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid;
     events {}
     http {
       access_log off;
       ${folders.map((name) => `${name}_temp_path ${name};`).join(' ')}
       server {
         listen 127.0.0.1:${port} ssl;
         ssl_certificate cert.pem; ssl_certificate_key key.pem;
         location / { proxy_pass ${upstream}; proxy_http_version 1.1; ${directives} }
       }
     }`,
  );
  started.use(startProgram(NGINX!, ['-p', path, '-c', 'nginx.conf', '-e', 'stderr']));
  const dispatcher = new Agent({ connect: { ca: readFileSync(join(path, 'cert.pem')) } });
  started.defer(() => dispatcher.destroy());
  const send = (target: string, init?: Parameters<typeof fetch>[1]) =>
    fetch(`https://127.0.0.1:${port}${target}`, { ...init, dispatcher });
  await until('nginx listens', () => send('/healthz').catch(() => false));
  return Object.assign(started.move(), { fetch: send });
}
