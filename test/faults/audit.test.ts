import { testRecovery } from "./support/recovery.ts";
import { auditStory } from "./support/stories.ts";

testRecovery(auditStory);
