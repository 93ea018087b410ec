import type { Part } from '../part.ts';
import { apps } from './apps.ts';
import { catalog } from './catalog.ts';
import { endpoints } from './endpoints.ts';
import { endpointslice } from './endpointslice.ts';
import { fallback } from './fallback.ts';
import { mirroring } from './mirroring.ts';
import { selector } from './selector.ts';

export const ALL_PARTS: readonly Part[] = [endpointslice, mirroring, endpoints, selector, fallback, catalog, apps];
