// SPDX-License-Identifier: GPL-2.0-or-later
#include "probes/facts/ip.h"

#include <arpa/inet.h>

struct ip ip_of(int family, const void *bytes, int length)
{
	struct ip ip = { .family = family, .length = length };

	memcpy(ip.bytes, bytes, ip_size(&ip));
	return ip;
}

struct ip ip_of_gid(const struct in6_addr *gid)
{
	if (IN6_IS_ADDR_V4MAPPED(gid))
		return ip_of(AF_INET, &gid->s6_addr32[3], IP_NO_LENGTH);
	return ip_of(AF_INET6, gid, IP_NO_LENGTH);
}

bool ip_parse(const char *text, struct ip *ret_ip)
{
	struct str address = str_format("%.*s", (int)strcspn(text, "/"), text);
	const char *length_text = text_behind(text, "/");
	int64_t length = IP_NO_LENGTH;
	struct in6_addr bytes;
	struct ip ip;

	if (inet_pton(AF_INET, address.s, &bytes) == 1)
		ip = ip_of(AF_INET, &bytes, IP_NO_LENGTH);
	else if (inet_pton(AF_INET6, address.s, &bytes) == 1)
		ip = ip_of_gid(&bytes);
	else
		return false;
	if (length_text &&
	    (text_to_integer(length_text, 10, &length) < 0 || length < 0 || length > ip_bits(&ip)))
		return false;
	ip.length = (int)length;
	*ret_ip = ip;
	return true;
}

struct str ip_bare_text(const struct ip *ip)
{
	struct str text = { "" };

	inet_ntop(ip->family, ip->bytes, text.s, sizeof(text.s));
	return text;
}

struct str ip_text(const struct ip *ip)
{
	if (ip->length == IP_NO_LENGTH)
		return ip_bare_text(ip);
	return str_format("%s/%d", ip_bare_text(ip).s, ip->length);
}

bool ip_same_address(const struct ip *a, const struct ip *b)
{
	return a->family == b->family && memcmp(a->bytes, b->bytes, ip_size(a)) == 0;
}

bool ip_equal(const struct ip *a, const struct ip *b)
{
	return ip_same_address(a, b) && a->length == b->length;
}

/* How many bits of it are fixed. */
static int fixed_bits(const struct ip *ip)
{
	return ip->length == IP_NO_LENGTH ? ip_bits(ip) : ip->length;
}

static uint8_t mask_of(int bit)
{
	return 0x80 >> bit % 8;
}

struct ip ip_network(const struct ip *ip)
{
	struct ip network = *ip;

	for (int bit = fixed_bits(ip); bit < ip_bits(ip); bit++)
		network.bytes[bit / 8] &= ~mask_of(bit);
	return network;
}

bool ip_holds(const struct ip *prefix, const struct ip *address)
{
	struct ip wanted = ip_network(prefix), found = *address;

	found.length = prefix->length;
	found = ip_network(&found);
	return ip_same_address(&wanted, &found);
}

bool ip_is_network_of(const struct ip *prefix, const struct ip *address)
{
	return fixed_bits(prefix) < ip_bits(prefix) && ip_holds(prefix, address);
}

bool ip_covers(const struct ip *outer, const struct ip *inner)
{
	return fixed_bits(outer) <= fixed_bits(inner) && ip_holds(outer, inner);
}

bool ip_is_default(const struct ip *prefix)
{
	return fixed_bits(prefix) <= IP_DEFAULT_LENGTH;
}

size_t ip_samples(const struct ip *prefix, struct ip ret_samples[IP_SAMPLES])
{
	int first_free = fixed_bits(prefix), last = ip_bits(prefix) - 1;
	struct ip start = ip_network(prefix), middle, end;

	/* The ends of all addresses are special ones. These are reserved for documentation. */
	if (ip_is_default(prefix))
		return ip_parse(prefix->family == AF_INET ? "203.0.113.1" : "2001:db8:ffff::1",
				ret_samples);
	start.length = IP_NO_LENGTH;
	ret_samples[0] = middle = end = start;
	if (first_free > last)
		return 1;
	for (int bit = first_free; bit <= last; bit++)
		end.bytes[bit / 8] |= mask_of(bit);
	ret_samples[1] = end;
	if (first_free == last)
		return 2;
	/* In a larger subnet, the first and the last address are no host's. */
	ret_samples[0].bytes[last / 8] |= 1;
	ret_samples[1].bytes[last / 8] &= ~1;
	middle.bytes[first_free / 8] |= mask_of(first_free);
	ret_samples[2] = middle;
	return IP_SAMPLES;
}

bool ip_is_link_local(const struct ip *ip)
{
	if (ip->family == AF_INET)
		return ip->bytes[0] == 169 && ip->bytes[1] == 254;
	return ip->bytes[0] == 0xfe && (ip->bytes[1] & 0xc0) == 0x80;
}

bool ip_next(const char **list, struct ip *ret_ip)
{
	while (**list) {
		size_t length = strcspn(*list, " ");
		struct str word = str_format("%.*s", (int)length, *list);

		*list += length + strspn(*list + length, " ");
		if (ip_parse(word.s, ret_ip))
			return true;
	}
	return false;
}

bool ip_list_has(const char *list, const struct ip *ip)
{
	struct ip listed;

	while (ip_next(&list, &listed))
		if (ip_equal(&listed, ip))
			return true;
	return false;
}

bool ip_list_covers(const char *list, const struct ip *prefix)
{
	struct ip listed;

	while (ip_next(&list, &listed))
		if (ip_covers(&listed, prefix))
			return true;
	return false;
}

bool ip_list_find(const char *list, const char *address, struct ip *ret_entry)
{
	struct ip sought, listed;

	if (!ip_parse(address, &sought))
		return false;
	while (ip_next(&list, &listed)) {
		if (ip_same_address(&listed, &sought)) {
			*ret_entry = listed;
			return true;
		}
	}
	return false;
}

void ip_list_add(struct sentence *list, const struct ip *ip)
{
	struct str text = str_format("%s%s", list->value[0] ? " " : "", ip_text(ip).s);

	if (ip_list_has(list->value, ip) ||
	    strlen(list->value) + strlen(text.s) >= sizeof(list->value))
		return;
	list->is = (struct fact){ .state = FACT_KNOWN };
	text_append(list->value, sizeof(list->value), "%s", text.s);
}
