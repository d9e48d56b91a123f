import '@mantine/core/styles.css';
import './style.css';
import { createRoot } from 'react-dom/client';
import { App } from './shell/app.tsx';
import { restoreSession } from './shell/session.ts';

const nonce = document.querySelector('meta[name=style-nonce]')?.getAttribute('content') ?? '';
// Where the library that locks scrolling behind a dialog looks for it.
Object.assign(globalThis, { __webpack_nonce__: nonce });

void restoreSession();
addEventListener('hashchange', () => void restoreSession());
createRoot(document.getElementById('root') as HTMLElement).render(<App nonce={nonce} />);
