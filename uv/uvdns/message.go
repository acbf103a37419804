package uvdns

import (
	"fmt"
	"slices"

	"golang.org/x/net/dns/dnsmessage"
)

const (
	// maxDatagram is the size of reply that a query offers to take: the most that is
	// never fragmented.
	maxDatagram = 1232
	maxAliases  = 16
)

// What a message can be, besides an answer or one of the exported errors.
var (
	errUnrelated = fmt.Errorf("%w: it is not for the question that was asked", ErrMalformed)
	errTruncated = fmt.Errorf("%w: it is truncated", ErrMalformed)
	// errNotUnderstood is how a server from before EDNS0 takes a query that has it.
	errNotUnderstood = fmt.Errorf("%w: it did not understand it", ErrRefused)

	errReferral      = fmt.Errorf("%w: it does not recurse, and only named other servers", ErrRefused)
	errForbiddenName = fmt.Errorf("%w: a record has a name with forbidden characters", ErrMalformed)
	errAliases       = fmt.Errorf("%w: its CNAME records form a loop, or a chain of more than %d", ErrMalformed, maxAliases)
)

const rcodeBadVersion dnsmessage.RCode = 16

// readReply returns at least one record of the question's type, or an error.
func readReply(p []byte, id uint16, asked question) ([]record, error) {
	header, err := new(dnsmessage.Parser).Start(p)
	if err != nil || header.ID != id || !header.Response || header.OpCode != 0 {
		return nil, errUnrelated
	}
	const countsSize = 8 // they end the header
	r := reader{message: p, rest: p[headerSize-countsSize:]}
	questionCount, answerCount, authorityCount, additionalCount := r.uint16(), r.uint16(), r.uint16(), r.uint16()
	// Many replies that fail leave the question out. One that claims to answer must not.
	related := header.Truncated || rcodeError(header.RCode) != nil
	if questionCount > 0 {
		related = questionCount == 1 && r.question().equals(asked) && r.err == nil
	}
	switch {
	case !related:
		return nil, errUnrelated
	case header.Truncated:
		return nil, errTruncated
	}
	answers, authorities, additionals := r.resources(answerCount), r.resources(authorityCount), r.resources(additionalCount)
	rcode := extendedRCode(header.RCode, additionals)
	if err := rcodeError(rcode); err != nil {
		return nil, err
	}
	switch {
	case r.err != nil:
		return nil, r.err
	case rcode == dnsmessage.RCodeNameError:
		return nil, ErrNotFound
	case len(answers) == 0 && isReferral(header, authorities):
		return nil, errReferral
	}
	return recordsFor(asked, answers)
}

// extendedRCode adds the high bits that EDNS0 keeps in a record's TTL.
func extendedRCode(rcode dnsmessage.RCode, additionals []resource) dnsmessage.RCode {
	for _, additional := range additionals {
		if additional.kind == dnsmessage.TypeOPT {
			return (&dnsmessage.ResourceHeader{TTL: additional.ttl}).ExtendedRCode(rcode)
		}
	}
	return rcode
}

// rcodeError is nil for the codes of an answer.
func rcodeError(rcode dnsmessage.RCode) error {
	switch rcode {
	case dnsmessage.RCodeSuccess, dnsmessage.RCodeNameError:
		return nil
	case dnsmessage.RCodeFormatError, dnsmessage.RCodeNotImplemented, rcodeBadVersion:
		return errNotUnderstood
	case dnsmessage.RCodeRefused:
		return ErrRefused
	case dnsmessage.RCodeServerFailure:
		return ErrServerFailure
	}
	return fmt.Errorf("%w, with code %d", ErrServerFailure, rcode)
}

// isReferral tells a list of other servers from an empty answer, as RFC 2308 does.
func isReferral(header dnsmessage.Header, authorities []resource) bool {
	has := func(kind dnsmessage.Type) bool {
		return slices.ContainsFunc(authorities, func(r resource) bool { return r.kind == kind })
	}
	return !header.Authoritative && !header.RecursionAvailable && has(dnsmessage.TypeNS) && !has(dnsmessage.TypeSOA)
}

// recordsFor follows the aliases of the question's name, in whatever order they stand.
// Records for any other name are ignored.
func recordsFor(asked question, answers []resource) (records []record, _ error) {
	for range maxAliases + 1 {
		alias := question{asked.name, dnsmessage.TypeCNAME, asked.class}
		var aliases []record
		for _, answer := range answers {
			wanted := answer.equals(asked)
			if !wanted && !answer.equals(alias) {
				continue
			}
			found, err := answer.record()
			switch {
			case err != nil:
				return nil, err
			case !wanted:
				aliases = append(aliases, found)
			case !isName(found.host):
				return nil, errForbiddenName
			default:
				records = append(records, found)
			}
		}
		if len(records) > 0 {
			return records, nil
		}
		if len(aliases) == 0 {
			return nil, ErrNoData
		}
		asked.name = aliases[0].host
	}
	return nil, errAliases
}
