/* SPDX-License-Identifier: GPL-2.0-or-later */
/* IP addresses and prefixes, as facts and policies write them. */
#pragma once

#include <netinet/in.h>

#include "probes/facts/fact.h"

#define IP_NO_LENGTH (-1)

struct ip {
	int family;
	int length; /* of the prefix, or IP_NO_LENGTH */
	uint8_t bytes[16];
};

/* "10.0.3.7", "10.0.3.7/24" or "fd00::7/64". A GID that maps an IPv4 address gives that. */
bool ip_parse(const char *text, struct ip *ret_ip);
/* `bytes` are in network order. */
struct ip ip_of(int family, const void *bytes, int length);
struct str ip_text(const struct ip *ip);
struct str ip_bare_text(const struct ip *ip);

static inline int ip_bits(const struct ip *ip)
{
	return ip->family == AF_INET ? 32 : 128;
}

static inline size_t ip_size(const struct ip *ip)
{
	return ip_bits(ip) / 8;
}

/* The lengths play no part. */
bool ip_same_address(const struct ip *a, const struct ip *b);
/* With the bits after the prefix cleared. */
struct ip ip_network(const struct ip *ip);
/* A prefix without a length holds only its own address. */
bool ip_holds(const struct ip *prefix, const struct ip *address);
/* In 169.254.0.0/16 or fe80::/10. */
bool ip_is_link_local(const struct ip *ip);

/* Takes the next one from a list with spaces between, and moves `*list` past it. */
bool ip_next(const char **list, struct ip *ret_ip);
/* Adds an address that is not listed yet, if there is room for the whole of it. */
void ip_list_add(struct sentence *list, const struct ip *ip);
bool ip_list_has(const char *list, const struct ip *ip);
