/* SPDX-License-Identifier: GPL-2.0-or-later */
/* NCCL's settings, and what it makes of their values. */
#pragma once

/* NCCL drops further entries without a word, and keeps each name in a buffer of this size. */
#define NCCL_MOST_DEVICES 32
#define NCCL_NAME_SIZE 64
