// Loaded before any schema is built.
import { z } from "zod";

// A command uses most schemas only a few times, and compiling a parser for each costs more than it saves.
z.config({ jitless: true });
