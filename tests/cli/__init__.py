# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests that run the railhead binary on made-up machines and on captures of real ones."""
