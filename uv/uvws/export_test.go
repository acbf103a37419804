package uvws

var AcceptValue, AllowsOrigin = acceptValue, allowsOrigin

const MaxEmptyFragments = maxEmptyFragments
