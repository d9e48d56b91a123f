// Loaded into the replay's own server, so that it does not outlive a replay that was killed.
import { endWithParent } from '../../launcher/launch.js';

endWithParent();
