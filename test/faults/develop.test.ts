import { isExhaustive, testRecovery } from "./support/recovery.ts";
import { developStory, plannedStory } from "./support/stories.ts";

testRecovery(isExhaustive ? developStory : plannedStory);
