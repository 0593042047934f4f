/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * OFED keeps its traffic class in the driver. Its stand-in keeps it in this register, which no
 * card has, so that the firmware's faults reach it too. The first word is the class, or -1.
 */
#pragma once

#define MLX5_REG_LAB_TRAFFIC_CLASS 0xfff0
